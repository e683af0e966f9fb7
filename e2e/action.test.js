import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { binary, folderWith, repository } from './support.js'

const TEST = "test('adds', () => { expect(1 + 1).toBe(2) })\n"
const origin = folderWith({ 'a.test.js': `import { expect, test } from 'vitest'\n${TEST}${TEST}` })

/**
 * @param {string[]} args
 * @returns {string}
 */
function git(...args) {
  const settings = ['-c', 'user.name=test', '-c', 'user.email=', '-c', 'commit.gpgSign=false']
  return execFileSync('git', [...settings, ...args], { cwd: origin, encoding: 'utf8', stdio: 'pipe' }).trim()
}

/**
 * @param {string} text What the commit adds to the test file.
 * @returns {string}
 */
function commit(text) {
  fs.appendFileSync(path.join(origin, 'a.test.js'), text)
  git('add', '.')
  git('commit', '--message=change')
  return git('rev-parse', 'HEAD')
}

/**
 * Runs the action's last step as GitHub would, in a checkout of the newest commit alone.
 * @param {string} base
 * @param {string} args
 * @returns {import('node:child_process').SpawnSyncReturns<string>}
 */
function check(base, args = '') {
  const cwd = folderWith({})
  git('clone', '--depth=1', pathToFileURL(origin).href, cwd)
  const env = { ...process.env, TWINTEST: binary, INPUT_PATH: '.', INPUT_BASE: base, INPUT_ARGS: args }
  return spawnSync(path.join(repository, '.github/action/check'), { cwd, env, encoding: 'utf8' })
}

git('init')
const base = commit('')

test('only a pull request that adds a copy fails', () => {
  commit('// a comment\n')
  assert.equal(check(base).status, 0)
  commit(TEST)
  const { status, stdout } = check(base)
  assert.match(stdout, /^::error file=a\.test\.js/m)
  assert.equal(status, 1)
})

test('without a base the whole project is gated, under the given flags', () => {
  assert.equal(check('').status, 1)
  assert.equal(check('', '--rule\nduplicate-test=warning --no-metrics').status, 0)
})
