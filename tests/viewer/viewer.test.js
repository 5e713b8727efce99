// The topics run in one process, so that they share a browser.
import './address.js';
import './agreement.js';
import './encoding.js';
import './filters.js';
import './findings.js';
import './graph.js';
import './jit.js';
import './look.js';
import './panels.js';
import './ranges.js';
import './safety.js';
import './search.js';
import './spans.js';
import './steps.js';
