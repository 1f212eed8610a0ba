// The private Python environments under DSH's home.
//
// Each build gets a folder of its own, which counts only once it is marked as ready. So builds need no lock, a
// killed one leaves nothing that is used, and an upgrade never touches the files of an engine that is running.
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

const READY = 'ready'
const HOUR_MS = 3_600_000
const KEPT_UNFINISHED_MS = HOUR_MS
const KEPT_UNUSED_MS = 30 * 24 * HOUR_MS

/** @param {string} folder */
export const environmentIn = folder => join(folder, 'env')

/** @param {string} folder */
export const pythonIn = folder => join(environmentIn(folder), ...(process.platform === 'win32' ? ['Scripts', 'python.exe'] : ['bin', 'python']))

/** This also notes that it is still in use. @param {string} folder */
export const markReady = folder => writeFile(join(folder, READY), new Date().toISOString())

/** Windows refuses to delete what is running, and a later start tries again. @param {string} folder */
export const discard = folder =>
  rm(join(folder, READY), { force: true }).then(() => rm(folder, { recursive: true, force: true })).catch(() => {})

export class Environments {
  #root

  /** @param {string} root */
  constructor(root) {
    this.#root = root
  }

  /** The finished ones for this source. @param {string} name */
  async ready(name) {
    return (await this.#all()).filter(folder => folder.startsWith(join(this.#root, `${name}-`)) && existsSync(join(folder, READY)))
  }

  /** @param {string} name */
  async begin(name) {
    await mkdir(this.#root, { recursive: true })
    return mkdtemp(join(this.#root, `${name}-`))
  }

  /** Another profile or process may still use an older one, so only time tells that none does. */
  async discardUnused() {
    for (const folder of await this.#all()) {
      const isReady = existsSync(join(folder, READY))
      const { mtimeMs } = await stat(isReady ? join(folder, READY) : folder)
      if (Date.now() - mtimeMs > (isReady ? KEPT_UNUSED_MS : KEPT_UNFINISHED_MS)) await discard(folder)
    }
  }

  async #all() {
    const names = await readdir(this.#root).catch(() => [])
    return names.sort().map(name => join(this.#root, name))
  }
}
