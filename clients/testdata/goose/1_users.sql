-- +goose Up
CREATE TABLE users (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, email text NOT NULL, changes int NOT NULL DEFAULT 0);
INSERT INTO users (email) VALUES ('a@example.com');

-- +goose StatementBegin
CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changes := OLD.changes + 1;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER count_change BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION count_change();

-- +goose Down
DROP TABLE users;
DROP FUNCTION count_change;
