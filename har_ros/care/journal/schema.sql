-- Version 1. docs/history.md describes it. A change needs a new version and a migration.
CREATE TABLE IF NOT EXISTS spans (
    start_ms INTEGER PRIMARY KEY,
    end_ms INTEGER NOT NULL,
    people INTEGER NOT NULL,
    walking_ms INTEGER NOT NULL,
    standing_ms INTEGER NOT NULL,
    sitting_ms INTEGER NOT NULL,
    bending_ms INTEGER NOT NULL,
    lying_ms INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS events (
    start_ms INTEGER NOT NULL,
    person TEXT NOT NULL,
    label TEXT NOT NULL,
    end_ms INTEGER,
    confidence REAL,
    speed_m_s REAL,
    rise_s REAL,
    several INTEGER NOT NULL,
    PRIMARY KEY (start_ms, person, label)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS alerts (
    id TEXT NOT NULL PRIMARY KEY,
    incident TEXT NOT NULL,
    kind TEXT NOT NULL,
    person TEXT NOT NULL,
    start_ms INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    confidence REAL,
    detail TEXT NOT NULL,
    acknowledged_ms INTEGER,
    acknowledged_by TEXT NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS alerts_by_time ON alerts (at_ms);
