import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export const repository = path.resolve(import.meta.dirname, '..')
export const example = path.join(repository, 'examples/shop')

/** What `cargo build` wrote. */
export const binary = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target', 'debug/twintest')

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'twintest-'))
process.on('exit', () => fs.rmSync(scratch, { recursive: true }))

/**
 * A new folder with these files, which is removed when the process ends.
 * @param {Record<string, string>} files
 * @returns {string}
 */
export function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(scratch, 'folder-'))
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), text)
  }
  return folder
}
