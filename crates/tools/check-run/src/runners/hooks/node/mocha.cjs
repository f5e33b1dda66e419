// Listens to mocha's runner beside its reporter. Its types differ between versions, hence `any`.
'use strict';

const { resolve } = require('node:path');
const { Session, describe, disarm, isArmed, keepGoing, newRecord, picks, wants } = require('./session.cjs');

/** @type {WeakSet<object>} */
const hooked = new WeakSet();
/** @type {WeakMap<object, {session: InstanceType<typeof Session>, rearm: () => void, loading?: string}>} */
const runs = new WeakMap();

/** Before `--require` can end the process. The command may hand over to a second process. */
function announce() {
  process.env.ADL_TESTS_MOCHA ??= newRecord();
}

/** @param {any} mocha */
function begin(mocha) {
  if (runs.has(mocha) || !isArmed()) return runs.get(mocha);
  const session = new Session(process.env.ADL_TESTS_MOCHA ?? newRecord());
  const run = { session, rearm: disarm(), loading: '' };
  runs.set(mocha, run);
  mocha.suite.on('pre-require', (/** @type {unknown} */ _, /** @type {string} */ file) => {
    run.loading = resolve(file);
  });
  if (keepGoing) mocha.bail(false).options.bail = false;
  if (picks.size > 0) mocha.options.failZero = false;
  // In one process, any file may set up the others, so all are loaded.
  if (mocha.options.parallel) {
    mocha.files = mocha.files.filter((/** @type {string} */ file) => wants(resolve(file)));
  }
  return run;
}

/** @param {any} suite */
function narrow(suite) {
  suite.tests = suite.tests.filter((/** @type {any} */ test) => !test.file || wants(test.file));
  suite.suites.forEach(narrow);
}

/** @param {any} runner @param {InstanceType<typeof Session>} session */
function listen(runner, session) {
  /** @type {[any, string][]} */
  const failedHooks = [];
  /** @type {WeakSet<object>} */
  const reported = new WeakSet();
  /** @type {(test: any, outcome: import('./session.cjs').Outcome, message?: string) => void} */
  const record = (test, outcome, message) => {
    reported.add(test);
    const titles = test.parent ? (test.titlePath?.() ?? [test.fullTitle()]) : [test.title];
    session.test(test.file ?? test.parent?.file, titles.filter(Boolean), outcome, message);
  };
  runner.on('pass', (/** @type {any} */ test) => record(test, 'passed'));
  runner.on('pending', (/** @type {any} */ test) => record(test, 'skipped'));
  runner.on('fail', (/** @type {any} */ test, /** @type {unknown} */ error) => {
    if (test.type === 'hook') failedHooks.push([test.parent, describe(error)]);
    record(test, 'failed', describe(error));
  });
  // Mocha says nothing of the tests that a failed hook keeps back.
  runner.on('end', () => {
    for (const [suite, message] of failedHooks) {
      suite?.eachTest?.((/** @type {any} */ test) => {
        if (!reported.has(test)) record(test, test.isPending() ? 'skipped' : 'failed', message);
      });
    }
  });
}

/** @param {any} methods `Mocha.prototype` */
function hook(methods) {
  if (hooked.has(methods)) return;
  hooked.add(methods);
  for (const name of ['loadFiles', 'loadFilesAsync'].filter((method) => methods[method])) {
    const load = methods[name];
    methods[name] = function (/** @type {unknown[]} */ ...args) {
      const run = begin(this);
      /** @param {unknown} error */
      const fail = (error) => {
        run?.session.test(run.loading, [], 'unloaded', describe(error));
        throw error;
      };
      try {
        const loaded = load.apply(this, args);
        return loaded instanceof Promise ? loaded.catch(fail) : loaded;
      } catch (error) {
        return fail(error);
      }
    };
  }
  const runTests = methods.run;
  methods.run = function (/** @type {((failures: number) => void) | undefined} */ done) {
    const run = begin(this);
    if (!run) return runTests.call(this, done);
    const Reporter = this._reporter;
    this._reporter = function (/** @type {any} */ runner, /** @type {unknown} */ options) {
      if (picks.size > 0) narrow(runner.suite);
      listen(runner, run.session);
      return new Reporter(runner, options);
    };
    return runTests.call(this, (/** @type {number} */ failures) => {
      this._reporter = Reporter;
      runs.delete(this);
      const hasBailed = failures > 0 && (this.suite.bail() || this.options.bail);
      const keptGoing = run.session.end(!hasBailed);
      run.rearm();
      done?.(keptGoing ? 0 : failures);
    });
  };
}

module.exports = { announce, hook };
