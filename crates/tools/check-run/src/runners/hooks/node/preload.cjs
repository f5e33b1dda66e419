// Every Node.js process loads this. It finds out whether the process is a test runner.
'use strict';

const folder = process.env.ADL_TESTS;

function start() {
  const fs = require('node:fs');
  const { basename, delimiter } = require('node:path');
  // A wrapper has taken itself off PATH, and this script may yet start another runner.
  const path = process.env.PATH ?? '';
  if (!path.split(delimiter).includes(`${folder}/bin`)) {
    process.env.PATH = `${folder}/bin${delimiter}${path}`;
  }
  if (process.env.ADL_TESTS_NODE || process.execArgv.includes('--test')) {
    require('./node_test.cjs').start();
    return;
  }
  const main = process.argv[1] ?? '';
  const script = /mocha|vitest/.test(main) && fs.existsSync(main) ? fs.realpathSync(main) : main;
  const onlyInforms = process.argv.some((word) => /^(--version|--help|-[vVh])$/.test(word));
  if (onlyInforms) return;
  if (basename(script) === 'vitest.mjs') {
    require('./vitest.cjs').start(script);
    return;
  }
  if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(script)) require('./mocha.cjs').announce();
  watchLoads();
}

/** Scripts start jest and mocha as libraries too, so these are known by what is loaded. */
function watchLoads() {
  const loader = /** @type {{_load: (request: string, ...rest: unknown[]) => any}} */ (
    /** @type {unknown} */ (require('node:module'))
  );
  const load = loader._load;
  loader._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request === '@jest/core') return require('./jest.cjs').hookCore(loaded);
    if (request === 'jest-config') return require('./jest.cjs').hookConfig(loaded);
    if (typeof loaded === 'function' && loaded.name === 'Mocha' && loaded.prototype?.loadFiles) {
      require('./mocha.cjs').hook(loaded.prototype);
    }
    return loaded;
  };
}

if (folder && require('node:worker_threads').isMainThread) start();
