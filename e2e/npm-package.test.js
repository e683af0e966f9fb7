import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { binary, example, folderWith, repository } from './support.js'

const tarballs = folderWith({})
execFileSync(path.join(repository, 'npm/pack'), [binary, tarballs])

/**
 * Installs some of the tarballs in a new project, and returns its `twintest` command.
 * @param {RegExp} names
 * @returns {string}
 */
function install(names) {
  const project = folderWith({ 'package.json': '{}' })
  const chosen = fs.readdirSync(tarballs).filter((name) => names.test(name))
  const paths = chosen.map((name) => path.join(tarballs, name))
  execFileSync('npm', ['install', '--ignore-scripts', '--offline', ...paths], { cwd: project })
  return path.join(project, 'node_modules/.bin/twintest')
}

const twintest = install(/\.tgz$/)

test('the installed package finds a duplicate', () => {
  const { status, stdout } = spawnSync(twintest, [example], { encoding: 'utf8' })
  assert.match(stdout, /duplicate-test/)
  assert.equal(status, 1)
})

test('the launcher passes on the exit status', () => {
  assert.equal(spawnSync(twintest, ['--version']).status, 0)
  assert.equal(spawnSync(twintest, ['--no-such-flag']).status, 2)
})

test('the package holds the schema', () => {
  const schema = fs.readFileSync(path.join(twintest, '../../twintest/schema.json'), 'utf8')
  assert.ok('rules' in JSON.parse(schema).properties)
})

for (const signal of /** @type {const} */ (['SIGHUP', 'SIGINT', 'SIGTERM'])) {
  test(`${signal} ends the executable, and then the launcher`, async () => {
    const server = spawn(twintest, ['lsp'])
    const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: { capabilities: {} } })
    server.stdin.write(`Content-Length: ${request.length}\r\n\r\n${request}`)
    await once(server.stdout, 'data')
    server.kill(signal)
    assert.deepEqual(await once(server, 'close'), [null, signal])
  })
}

test('without the platform package, the launcher names it', () => {
  const { status, stderr } = spawnSync(install(/^twintest-\d/), [], { encoding: 'utf8' })
  assert.match(stderr, new RegExp(`@twintest/${process.platform}-${process.arch}.* is not installed`))
  assert.equal(status, 2)
})
