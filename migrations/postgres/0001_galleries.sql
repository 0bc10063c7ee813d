-- The tables of migrations/sqlite, which explains the columns. Names sort by their bytes, as they do there.
CREATE TABLE galleries (
    id        BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name      TEXT COLLATE "C" UNIQUE,
    recipe    TEXT NOT NULL,
    source_id BIGINT REFERENCES galleries ON DELETE CASCADE,
    filled_at BIGINT
);

CREATE TABLE subjects (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gallery_id  BIGINT NOT NULL REFERENCES galleries ON DELETE CASCADE,
    name        TEXT COLLATE "C" NOT NULL,
    revision    BIGINT NOT NULL,
    image_count BIGINT NOT NULL,
    report      TEXT   NOT NULL,
    quality     TEXT   NOT NULL,
    metadata    TEXT   NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    UNIQUE (gallery_id, name)
);

CREATE TABLE templates (
    subject_id BIGINT PRIMARY KEY REFERENCES subjects ON DELETE CASCADE,
    template   BYTEA NOT NULL
);

CREATE TABLE codes (
    subject_id BIGINT PRIMARY KEY REFERENCES subjects ON DELETE CASCADE,
    gallery_id BIGINT NOT NULL,
    code       BYTEA  NOT NULL
);
CREATE INDEX codes_by_gallery ON codes (gallery_id, subject_id);

CREATE TABLE frames (
    subject_id BIGINT NOT NULL REFERENCES subjects ON DELETE CASCADE,
    ordinal    BIGINT NOT NULL,
    digest     BYTEA  NOT NULL,
    frame      BYTEA,
    PRIMARY KEY (subject_id, ordinal)
);

-- These do not compress, so trying only costs time.
ALTER TABLE templates ALTER template SET STORAGE EXTERNAL;
ALTER TABLE frames ALTER frame SET STORAGE EXTERNAL;

CREATE TABLE api_keys (
    name                TEXT COLLATE "C" PRIMARY KEY,
    hash                BYTEA  NOT NULL,
    role                TEXT   NOT NULL,
    galleries           TEXT   NOT NULL,
    requests_per_minute BIGINT NOT NULL,
    created_at          BIGINT NOT NULL
);

CREATE TABLE audit (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         BIGINT NOT NULL,
    actor      TEXT   NOT NULL,
    action     TEXT   NOT NULL,
    gallery_id BIGINT,
    subject_id BIGINT,
    key_name   TEXT
);

CREATE TABLE changes (
    id         BIGINT PRIMARY KEY,
    stamp      BIGINT NOT NULL,
    gallery_id BIGINT,
    subject_id BIGINT
);
INSERT INTO changes (id, stamp) VALUES (0, 0);
