-- AUTOINCREMENT keeps the key of an erased row from ever naming another.
CREATE TABLE galleries (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    name   TEXT NOT NULL UNIQUE,
    recipe TEXT NOT NULL -- JSON, whole
);

CREATE TABLE subjects (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    gallery_id  INTEGER NOT NULL REFERENCES galleries ON DELETE CASCADE,
    name        TEXT    NOT NULL,
    revision    INTEGER NOT NULL, -- rises with each change of images
    image_count INTEGER NOT NULL,
    report      TEXT    NOT NULL, -- JSON: how the template was made
    quality     TEXT    NOT NULL, -- JSON: how good its images are
    metadata    TEXT    NOT NULL, -- JSON object
    created_at  INTEGER NOT NULL, -- Unix seconds
    updated_at  INTEGER NOT NULL,
    UNIQUE (gallery_id, name)
);

-- Blobs live apart, so that reading a subject's row never pages through them.
CREATE TABLE templates (
    subject_id INTEGER PRIMARY KEY REFERENCES subjects ON DELETE CASCADE,
    template   BLOB NOT NULL
);

-- What start-up reads: a few hundred bytes derived from each template, for the shortlist.
CREATE TABLE codes (
    subject_id INTEGER PRIMARY KEY REFERENCES subjects ON DELETE CASCADE,
    gallery_id INTEGER NOT NULL,
    code       BLOB    NOT NULL
);
CREATE INDEX codes_by_gallery ON codes (gallery_id);

CREATE TABLE frames (
    subject_id INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    ordinal    INTEGER NOT NULL, -- order of enrolment
    digest     BLOB    NOT NULL,
    frame      BLOB,             -- NULL where the gallery keeps no frames
    PRIMARY KEY (subject_id, ordinal)
);
