-- AUTOINCREMENT keeps the key of an erased row from ever naming another.
CREATE TABLE galleries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT UNIQUE,   -- NULL while it is hidden: being filled, or being erased
    recipe     TEXT NOT NULL, -- JSON, whole
    source_id  INTEGER REFERENCES galleries ON DELETE CASCADE, -- what a hidden gallery is being rebuilt from
    filled_at  INTEGER        -- when a hidden gallery last grew; NULL once nothing may be added to it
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
    ordinal    INTEGER NOT NULL, -- order of enrolment, from 0
    digest     BLOB    NOT NULL,
    frame      BLOB,             -- NULL where the gallery keeps no frames
    PRIMARY KEY (subject_id, ordinal)
);

CREATE TABLE api_keys (
    name                TEXT PRIMARY KEY,
    hash                BLOB    NOT NULL,
    role                TEXT    NOT NULL,
    galleries           TEXT    NOT NULL, -- JSON: a list of names, or null for all
    requests_per_minute INTEGER NOT NULL,
    created_at          INTEGER NOT NULL
);

-- Galleries and subjects are here by key alone, so erasing them takes their names out of the trail.
CREATE TABLE audit (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    at         INTEGER NOT NULL,
    actor      TEXT    NOT NULL, -- the name of an API key
    action     TEXT    NOT NULL,
    gallery_id INTEGER,
    subject_id INTEGER,
    key_name   TEXT              -- the API key that was created or revoked
);

-- What a server must read again to bring its memory up to date: a subject, a gallery, or else the API keys.
CREATE TABLE changes (
    id         INTEGER PRIMARY KEY, -- in order of commit
    stamp      INTEGER NOT NULL,    -- random, to tell this history from that of a restored database
    gallery_id INTEGER,
    subject_id INTEGER
);
INSERT INTO changes (id, stamp) VALUES (0, 0);
