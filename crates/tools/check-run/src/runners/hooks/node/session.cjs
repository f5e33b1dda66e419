// One start of a runner: what is wanted of it, and its record.
'use strict';

// Bound now, since tests replace these.
const { closeSync, openSync, readFileSync, writeSync } = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { inspect } = require('node:util');
const { stringify } = JSON;

const FOLDER = dirname(__dirname);
const LONGEST_MESSAGE = 40_000;

/** @typedef {'passed' | 'failed' | 'skipped' | 'unloaded'} Outcome */

/** @type {{root: string, only: {file: string}[], keep_going: boolean}} */
const wanted = JSON.parse(readFileSync(join(FOLDER, 'wanted.json'), 'utf8'));
const keepGoing = wanted.keep_going;
/** Whole files, since a table's rows have titles that the source does not. */
const picks = new Set(wanted.only.map((pick) => join(wanted.root, pick.file)));

/** @param {string} file */
const wants = (file) => picks.size === 0 || picks.has(file);
const isArmed = () => Boolean(process.env.ADL_TESTS);

/** Switches the hooks off for every runner that a test starts. Returns how to undo that. */
function disarm() {
  const { env } = process;
  const { ADL_TESTS, NODE_OPTIONS, PATH } = env;
  const own = NODE_OPTIONS?.replace(`--require "${__dirname}/preload.cjs"`, '').trim();
  if (own) env.NODE_OPTIONS = own;
  else delete env.NODE_OPTIONS;
  env.PATH = (PATH ?? '').split(delimiter).filter((entry) => dirname(entry) !== FOLDER).join(delimiter);
  delete env.ADL_TESTS;
  delete env.ADL_TESTS_MOCHA;
  delete env.ADL_TESTS_NODE;
  return () => Object.assign(env, { ADL_TESTS, NODE_OPTIONS: NODE_OPTIONS ?? '', PATH });
}

/** @returns {string} the path of a new, empty record */
function newRecord() {
  const path = join(FOLDER, 'records', 'node', `${process.pid}-${process.hrtime.bigint()}`);
  closeSync(openSync(path, 'a'));
  return path;
}

/** @param {any} error */
function describe(error) {
  if (typeof error?.stack !== 'string') return String(error?.message ?? inspect(error));
  const frames = error.stack.replace(/\n +at .*(node:internal|node:async_hooks).*/g, '');
  return frames.includes(error.message) ? frames : `${error.message}\n${frames}`;
}

class Session {
  hasFailed = false;
  hasUnloaded = false;

  /** @param {string} record */
  constructor(record) {
    this.record = openSync(record, 'a');
    if (picks.size > 0) this.write({ event: 'narrowed' });
  }

  /**
   * @param {string | undefined} file
   * @param {string[]} titles the suites around it, then its own
   * @param {Outcome} outcome
   */
  test(file, titles, outcome, message = '') {
    this.hasFailed ||= outcome === 'failed';
    this.hasUnloaded ||= outcome === 'unloaded';
    const names = { file, title: titles.join(' > '), case: titles.at(-1) ?? '' };
    this.write({ event: 'test', ...names, outcome, message: message.slice(0, LONGEST_MESSAGE) });
  }

  /**
   * @param {boolean} isFinished
   * @returns {boolean} whether the runner should exit 0 although tests failed
   */
  end(isFinished, hasOtherTrouble = false) {
    const onlyTestsFailed = this.hasFailed && !this.hasUnloaded && !hasOtherTrouble;
    const keptGoing = keepGoing && isFinished && onlyTestsFailed;
    this.write({ event: 'end', is_finished: isFinished, kept_going: keptGoing });
    return keptGoing;
  }

  /** @param {object} event */
  write(event) {
    /** Half of a surrogate pair is no text. @type {(key: string, value: unknown) => unknown} */
    const mend = (_, value) => (typeof value === 'string' ? value.replace(/\p{Cs}/gu, '?') : value);
    writeSync(this.record, `${stringify(event, mend)}\n`);
  }
}

module.exports = { Session, describe, disarm, isArmed, keepGoing, newRecord, picks, wants };
