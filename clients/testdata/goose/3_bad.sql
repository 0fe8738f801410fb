-- +goose Up
CREATE TABLE teams (id int PRIMARY KEY);
ALTER TABLE users ADD COLUMN team int NOT NULL REFERENCES teams;
