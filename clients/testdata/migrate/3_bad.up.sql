CREATE TABLE tags (name text PRIMARY KEY);
INSERT INTO tags
SELECT label FROM posts;
