// Keeps the list of campaigns current.
import { refreshPart } from "./forms.js";

setInterval(() => document.getElementById("campaigns").contains(document.activeElement) || refreshPart("campaigns"), 3000);
document.addEventListener("pbp:sent", () => refreshPart("campaigns"));
