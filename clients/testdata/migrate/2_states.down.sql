ALTER TABLE posts DROP slug, ALTER state DROP DEFAULT, ALTER state TYPE text;
DROP TYPE state;
