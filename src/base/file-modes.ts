/** Whatever holds a log, or a copy of one, is private to the user. */
export const OWNER_ONLY_FOLDER = 0o700;
export const OWNER_ONLY_FILE = 0o600;
