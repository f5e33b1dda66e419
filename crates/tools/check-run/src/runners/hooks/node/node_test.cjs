// `node --test` takes reporters only on its command line, so it is started again with one more.
'use strict';

const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { Session, describe, disarm, newRecord, wants } = require('./session.cjs');

/** The record, in the runner and in the process of each test file. */
const record = process.env.ADL_TESTS_NODE;
const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');

function start() {
  if (!record) restart();
  else if (process.env.NODE_TEST_CONTEXT) watchFile();
  else if (/-test-isolation[= ]none/.test(options)) disarm();
}

function restart() {
  const added = [];
  if (!/--test-reporter[= ]/.test(options)) {
    added.push(`--test-reporter=${parseInt(process.versions.node) < 23 ? 'tap' : 'spec'}`);
  }
  if (!options.includes('--test-reporter-destination')) added.push('--test-reporter-destination=stdout');
  added.push(`--test-reporter=${__filename}`, '--test-reporter-destination=stderr');
  const env = { ...process.env, ADL_TESTS_NODE: newRecord() };
  const args = [...process.execArgv, ...added, ...process.argv.slice(1)];
  const { status } = spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  const keptGoing = readFileSync(env.ADL_TESTS_NODE, 'utf8').endsWith('"kept_going":true}\n');
  process.exit(keptGoing ? 0 : (status ?? 1));
}

/** The runner counts a file that calls `process.exit(0)` as passed, so each keeps its own record. */
function watchFile() {
  if (!wants(resolve(process.argv[1] ?? ''))) process.exit(0);
  disarm();
  const session = new Session(newRecord());
  let isCutShort = false;
  const exit = process.exit;
  process.exit = (...args) => {
    const caller = new Error().stack?.split('\n')[2] ?? '';
    isCutShort ||= !caller.includes('node:internal/');
    return exit.apply(process, args);
  };
  process.on('exit', () => session.end(!isCutShort));
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
async function* report(events) {
  const session = new Session(record ?? '');
  /** @type {string[]} */
  const titles = [];
  /** @type {Map<string, string>} */
  const printed = new Map();
  let file = '';
  for await (const { type, data } of events) {
    if (type === 'test:stderr') {
      const path = resolve(data.file);
      printed.set(path, ((printed.get(path) ?? '') + data.message).slice(-10_000));
    } else if (type === 'test:start') {
      titles.splice(data.nesting, Infinity, data.name);
      if (data.nesting === 0) file = data.entryFile ?? data.file;
    } else if (type === 'test:pass' || type === 'test:fail') {
      const { error, type: kind } = data.details;
      const message = error ? describe(error.cause ?? error) : '';
      const named = [...titles.slice(0, data.nesting), data.name];
      const excuse = data.skip ?? data.todo ?? data.expectFailure;
      if (data.nesting === 0 && resolve(data.name) === file) {
        if (error) session.test(file, [], 'unloaded', printed.get(file) ?? message);
        else if (wants(file)) session.test(file, [], 'skipped', 'it reported no test');
      } else if (excuse && (!error || data.todo)) {
        session.test(file, named, 'skipped', typeof excuse === 'string' ? excuse : '');
      } else if (kind !== 'suite' || (error && error.failureType !== 'subtestsFailed')) {
        session.test(file, named, error ? 'failed' : 'passed', message);
      }
    }
  }
  // A missed threshold cannot be told from a failed test.
  session.end(true, /--test-coverage-(lines|branches|functions)/.test(options));
  yield '';
}

module.exports = Object.assign(report, { start });
