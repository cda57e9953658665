// The page of tools: copying a result, and listing a new backup.
import { copy } from "./copying.js";
import { refreshPart } from "./forms.js";

document.addEventListener("click", ({ target }) => target.dataset.copy && copy(target.dataset));
document.addEventListener("pbp:sent", () => refreshPart("backups"));
