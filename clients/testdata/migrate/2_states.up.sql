BEGIN;
CREATE TYPE state AS ENUM ('draft', 'live');
ALTER TABLE posts ALTER state DROP DEFAULT, ALTER state TYPE state USING state::state, ALTER state SET DEFAULT 'draft', ADD slug text;
UPDATE posts SET slug = lower(title);
ALTER TABLE posts ALTER slug SET NOT NULL, ADD UNIQUE (slug);
COMMIT;
