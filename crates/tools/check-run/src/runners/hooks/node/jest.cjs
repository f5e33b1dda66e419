// Adds a reporter to jest's finished config. Its types differ between versions, hence `any`.
'use strict';

const { Session, disarm, isArmed, keepGoing, newRecord, picks } = require('./session.cjs');

/** @type {InstanceType<typeof Session> | undefined} */
let session;
let isConfigured = false;

class Reporter {
  /** @param {unknown} _ @param {any} result */
  onTestResult(_, { testFilePath: file, testExecError, failureMessage, testResults }) {
    if (testExecError) session?.test(file, [], 'unloaded', failureMessage ?? testExecError.message);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
      const message = failureMessages.join('\n').replace(/\n +at .*node_modules\/jest-.*/g, '');
      session?.test(file, [...ancestorTitles, title], outcome, message);
    }
  }

  onRunComplete() {}
}

/** @param {any} read what `readConfigs` gave */
function configure(read) {
  const reporters = [...(read.globalConfig.reporters ?? [['default', {}]]), [__filename, {}]];
  const globalConfig = { ...read.globalConfig, reporters };
  if (keepGoing) globalConfig.bail = 0;
  if (picks.size === 0) return { ...read, globalConfig };
  Object.assign(globalConfig, { passWithNoTests: true, coverageThreshold: undefined });
  const others = `^(?!(${[...picks].map((file) => file.replace(/[^\w/]/g, '\\$&')).join('|')})$)`;
  const configs = read.configs.map((/** @type {any} */ config) => ({
    ...config,
    testPathIgnorePatterns: [...config.testPathIgnorePatterns, others],
  }));
  return { ...read, globalConfig, configs };
}

/** @param {any} config the package `jest-config` */
function hookConfig(config) {
  /** @param {unknown[]} args */
  async function readConfigs(...args) {
    const read = await config.readConfigs(...args);
    if (!session || isConfigured) return read;
    isConfigured = true;
    return configure(read);
  }
  return session ? Object.create(config, { readConfigs: { value: readConfigs } }) : config;
}

/** @param {any} core the package `@jest/core` */
function hookCore(core) {
  /** @param {any} options @param {unknown[]} rest */
  async function runCLI(options, ...rest) {
    const runsNoTests = options.listTests || options.showConfig || options.clearCache;
    if (!isArmed() || runsNoTests) return core.runCLI(options, ...rest);
    const rearm = disarm();
    session = new Session(newRecord());
    isConfigured = false;
    const ran = await core.runCLI(options, ...rest);
    const { results, globalConfig } = ran;
    const ranAll = !results.wasInterrupted && results.testResults.length >= results.numTotalTestSuites;
    // A missed threshold cannot be told from a failed test.
    const hasThreshold = globalConfig.collectCoverage && globalConfig.coverageThreshold;
    if (session.end(ranAll, Boolean(hasThreshold))) results.success = true;
    rearm();
    return ran;
  }
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
}

module.exports = Object.assign(Reporter, { hookConfig, hookCore });
