// Keeps an exercise's code. The browser has each change at once. For someone who is signed in
// it holds that only until their account has it too.

const PAUSE = 800;
const RETRY = 5000;
const words = document.getElementById("p-exercise-words").dataset;

// Storage may be full or switched off.
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}
function write(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// `exercise` has the `editor`, and can `post`, `sayKept` and `showClash`.
export class Keeper {
  tab = Math.random().toString(36).slice(2, 12);
  count = 0;

  constructor(exercise, person) {
    const { shelf, stamp } = exercise.dataset;
    this.exercise = exercise;
    this.isKept = Boolean(shelf); // a preview is not
    this.hasAccount = person !== "visitor" && "lesson" in exercise.form.elements;
    this.key = `exercise:${person}:${shelf}`;
    this.visitorKey = `exercise:visitor:${shelf}`;
    this.base = stamp; // the account's version that the editor's code was written over
  }

  // The code from before "Reset", or before other code was loaded.
  get undo() {
    return this.previous ?? (this.isKept ? read(`${this.key}:undo`) : null);
  }

  set undo(code) {
    this.previous = code;
    if (this.isKept) write(`${this.key}:undo`, code);
  }

  restore() {
    if (!this.isKept) return;
    addEventListener("pagehide", () => this.save({ keepalive: true }));
    addEventListener("storage", ({ key }) => {
      const theirs = !this.hasAccount && key === this.key && read(key);
      if (theirs) this.exercise.editor.code = theirs.code;
    });
    const kept = read(this.key) ?? read(this.visitorKey);
    if (!kept) return;
    this.exercise.editor.code = this.restored = kept.code;
    // The account may have had an earlier save from the tab that left this.
    if (!this.base.startsWith(`${kept.tab}.`)) this.base = kept.base;
    if (this.changed() && this.key !== this.visitorKey) write(this.visitorKey, null);
  }

  changed() {
    if (!this.isKept) return;
    const isStored = write(this.key, { code: this.exercise.editor.code, base: this.base, tab: this.tab });
    if (this.hasAccount) {
      this.isUnsaved = true;
      this.exercise.sayKept("");
      this.saveAfter(PAUSE);
    } else {
      this.exercise.sayKept(isStored ? words.kept : words.notKept);
    }
    return isStored;
  }

  saveAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  async save(options) {
    if (!this.isUnsaved || this.other) return;
    clearTimeout(this.timer);
    const { code } = this.exercise.editor;
    const count = ++this.count;
    const stamp = `${this.tab}.${String(count).padStart(8, "0")}`;
    try {
      const { other } = await this.exercise.post("save", { code, stamp, base: this.base }, options);
      if (count !== this.count) return;
      if (other && other.code === this.restored) {
        // The save that was made as the last page closed has only now arrived.
        [this.base, this.restored] = [other.stamp, null];
        return this.save();
      }
      this.other = other;
      this.exercise.showClash(Boolean(other));
      if (other) return;
      this.base = stamp;
      if (code !== this.exercise.editor.code) return;
      this.isUnsaved = false;
      if (read(this.key)?.tab === this.tab) write(this.key, null);
      this.exercise.sayKept(words.saved);
    } catch (error) {
      this.exercise.sayKept(`${words.notSaved} ${error.message}`);
      if (!error.isRefusal) this.saveAfter(RETRY);
    }
  }

  // End a clash, by writing over the other version. Returns that version's code.
  settle() {
    const { code, stamp } = this.other;
    [this.base, this.other] = [stamp, null];
    this.exercise.showClash(false);
    return code;
  }
}
