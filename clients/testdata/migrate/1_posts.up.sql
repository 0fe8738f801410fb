CREATE TABLE posts (id serial PRIMARY KEY, title varchar(50) NOT NULL, state text DEFAULT 'draft');
INSERT INTO posts (title) VALUES ('First'), ('Second');
