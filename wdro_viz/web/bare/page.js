// A page that holds only the app, and follows the system's colours.
import { root, setDark } from "../main.js";

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => setDark(dark.matches);
setDark(dark.matches);
document.body.append(root);
