// Keeps a value for this tab alone, across reloads. Where storage is forbidden, nothing is kept.

/** @param {string} key */
export function load(key) {
  try {
    return sessionStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** @param {string} key @param {string} value */
export function save(key, value) {
  try {
    sessionStorage.setItem(key, value);
  } catch {
    // The caller's own copy lasts until the page is reloaded.
  }
}
