#!/usr/bin/env node
// Starts this platform's executable, and ends as it ends.
'use strict'

const { spawn } = require('node:child_process')
const { signals } = require('node:os').constants

const nativePackage = `@twintest/${process.platform}-${process.arch}`

/**
 * @param {string} problem
 * @returns {never}
 */
function fail(problem) {
  console.error(`error: ${problem}`)
  console.error('help: install twintest again with optional dependencies, or build it with cargo')
  process.exit(2)
}

/** @returns {string} */
function executable() {
  try {
    return require.resolve(`${nativePackage}/twintest${process.platform === 'win32' ? '.exe' : ''}`)
  } catch {
    fail(`the package ${nativePackage}, which holds the executable, is not installed`)
  }
}

// Listening first leaves no moment in which a signal would orphan the child.
for (const signal of /** @type {const} */ (['SIGHUP', 'SIGINT', 'SIGTERM'])) {
  process.on(signal, () => child.kill(signal))
}

const child = spawn(executable(), process.argv.slice(2), { stdio: 'inherit' })

child.on('error', (error) => fail(`cannot start twintest: ${error.message}`))
child.on('exit', (status, signal) => {
  if (signal === null) process.exit(status)
  process.removeAllListeners(signal)
  // Node ignores some signals, such as SIGPIPE. For those, answer as a shell does.
  process.exitCode = 128 + signals[signal]
  process.kill(process.pid, signal)
})
