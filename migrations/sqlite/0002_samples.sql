-- A sample is a frame and, for photos, the colour crop and the embedding. A frame of format 1 is a sample as it stands,
-- and its digest is the sample's id.
ALTER TABLE frames RENAME TO samples;
ALTER TABLE samples RENAME COLUMN frame TO sample;
