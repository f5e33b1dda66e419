// Adds a reporter to vitest's own. Its types differ between versions, hence `any`.
'use strict';

const fs = require('node:fs');
const { registerHooks } = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Session, describe, disarm, keepGoing, newRecord, picks, wants } = require('./session.cjs');

const MAKES_REPORTERS = '\nfunction createReporters(';
const ADD_REPORTER = `
const adlCreateReporters = createReporters;
createReporters = async (...args) => [
  ...(await adlCreateReporters(...args)),
  new (await import(${JSON.stringify(pathToFileURL(__filename))})).default(),
];`;

/** Shared with the copy of this file that vitest may load for itself. */
const shared = /** @type {{adlSession?: InstanceType<typeof Session>}} */ (/** @type {unknown} */ (process));

/** @param {string} script vitest's command */
function start(script) {
  if (['bench', 'doctor', 'init', 'list'].includes(process.argv[2] ?? '')) return;
  disarm();
  Object.defineProperty(process, 'adlSession', { value: new Session(newRecord()) });
  const names = process.argv.some((word) => word.startsWith('--reporter'));
  // `--reporter` would replace those of the config file, so it is the second choice.
  const file = !names && typeof registerHooks === 'function' && fileThatMakesReporters(script);
  if (!file) {
    const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
    process.argv.splice(end, 0, ...(names ? [] : ['--reporter=default']), `--reporter=${__filename}`);
    return;
  }
  const hooks = registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (url !== pathToFileURL(file).href) return loaded;
      setImmediate(() => hooks.deregister());
      return { ...loaded, source: fs.readFileSync(file, 'utf8') + ADD_REPORTER };
    },
  });
}

/** @param {string} script */
function fileThatMakesReporters(script) {
  const folders = ['chunks', 'vendor'].map((name) => join(dirname(script), 'dist', name));
  return folders
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder).map((name) => join(folder, name)))
    .find((file) => file.endsWith('.js') && fs.readFileSync(file).includes(MAKES_REPORTERS));
}

/** @param {any} project */
function narrow(project) {
  const find = project.globTestFiles.bind(project);
  project.globTestFiles = async (/** @type {unknown[]} */ ...args) => {
    const found = await find(...args);
    if (Array.isArray(found)) return found.filter(wants);
    return { ...found, testFiles: found.testFiles.filter(wants) };
  };
}

class Reporter {
  /** @type {any} */
  vitest;
  hasEnded = false;
  ranAll = true;

  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...vitest.projects]) {
      if (keepGoing) config.bail = 0;
      if (picks.size > 0) config.passWithNoTests = true;
    }
    if (picks.size === 0) return;
    vitest.projects.forEach(narrow);
    // With no file to run, some versions exit without a word to their reporters.
    process.once('exit', (status) => status === 0 && vitest.state.getPaths().length === 0 && this.onTestRunEnd());
  }

  /** The name before version 3. */
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const session = shared.adlSession;
    if (this.hasEnded || !session) return;
    this.hasEnded = true;
    const { state, config } = this.vitest;
    for (const file of state.getFiles()) {
      const around = file.projectName ? [`[${file.projectName}]`] : [];
      const isUnloaded = file.result?.state === 'fail' && file.tasks.length === 0;
      if (isUnloaded) session.test(file.filepath, around, 'unloaded', messageOf(file));
      else this.record(session, file.filepath, file, around, '');
    }
    const hasBailed = config.bail > 0 && (session.hasFailed || session.hasUnloaded);
    // A missed threshold cannot be told from a failed test.
    const hasThreshold = config.coverage?.enabled && config.coverage.thresholds;
    const hasOtherTrouble = state.getUnhandledErrors().length > 0 || Boolean(hasThreshold);
    if (session.end(this.ranAll && !hasBailed, hasOtherTrouble)) {
      process.on('exit', () => (process.exitCode = 0));
    }
  }

  /**
   * @param {InstanceType<typeof Session>} session @param {string} file @param {any} task @param {string[]} titles
   * @param {string} above the failure of a hook around it
   */
  record(session, file, task, titles, above) {
    const [state, message] = [task.result?.state ?? task.mode, messageOf(task)];
    if (task.tasks) {
      // A file whose process died while it loaded has no tests and no result.
      this.ranAll &&= task.tasks.length > 0 || !['run', 'queued'].includes(state);
      if (message) session.test(file, [...titles, '(hooks)'], 'failed', message);
      for (const inner of task.tasks) {
        this.record(session, file, inner, [...titles, inner.name], message || above);
      }
    } else if (state === 'pass') {
      session.test(file, titles, task.fails ? 'skipped' : 'passed');
    } else if (state === 'fail' || above) {
      session.test(file, titles, 'failed', message || above);
    } else if (state === 'skip' || state === 'todo') {
      session.test(file, titles, 'skipped', task.result?.note);
    } else {
      this.ranAll = false;
    }
  }
}

/** @param {any} task @returns {string} */
function messageOf(task) {
  const errors = task.result?.state === 'fail' ? (task.result.errors ?? []) : [];
  const told = errors.map((/** @type {any} */ error) => `${describe(error)}\n${error.diff ?? ''}`);
  return told.join('\n').replace(/\n +at .*node_modules\/@?vitest.*/g, '');
}

module.exports = Object.assign(Reporter, { start });
