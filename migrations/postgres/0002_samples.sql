-- A sample is a frame and, for photos, the colour crop and the embedding. A frame of format 1 is a sample as it stands,
-- and its digest is the sample's id.
ALTER TABLE frames RENAME TO samples;
ALTER TABLE samples RENAME COLUMN frame TO sample;

-- CompreFace's clients may name a person before sending any image. Such an id is no subject until it has one.
CREATE TABLE reserved_ids (
    gallery_id BIGINT NOT NULL REFERENCES galleries ON DELETE CASCADE,
    name       TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (gallery_id, name)
);
