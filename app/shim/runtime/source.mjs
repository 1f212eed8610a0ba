// The engine's Python source, if this copy of the plugin carries it.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { copyFile, mkdir, readdir } from 'node:fs/promises'
import { dirname, join, relative, resolve } from 'node:path'

const SHIM = resolve(import.meta.dirname, '..')
const REPOSITORY = resolve(SHIM, '..', '..')
const PROJECT_FILES = ['pyproject.toml', 'README.md', 'LICENSE']
const PROJECT_FOLDERS = ['app', 'domain', 'infra', 'projections']

/** The repository around the shim, or else the wheel that `dsh-ebb install` put beside it. */
export function carriedSource() {
  if (SHIM === join(REPOSITORY, 'app', 'shim') && [...PROJECT_FILES, ...PROJECT_FOLDERS].every(name => existsSync(join(REPOSITORY, name))))
    return new Source(REPOSITORY, '.', projectFiles)
  const wheel = readdirSync(SHIM).find(name => name.endsWith('.whl'))
  return wheel ? new Source(SHIM, wheel, async () => [wheel]) : undefined
}

async function projectFiles() {
  const listings = await Promise.all(PROJECT_FOLDERS.map(name => readdir(join(REPOSITORY, name), { recursive: true, withFileTypes: true })))
  const files = listings.flat().filter(entry => !entry.isDirectory() && !entry.name.endsWith('.pyc'))
  return [...PROJECT_FILES, ...files.map(file => relative(REPOSITORY, join(file.parentPath, file.name))).sort()]
}

export class Source {
  #folder
  #target
  #files

  /** @param {string} folder @param {string} target what to install, within it @param {() => Promise<string[]>} files */
  constructor(folder, target, files) {
    this.#folder = folder
    this.#target = target
    this.#files = files
  }

  /** It changes with any file, so two commits of one version do not share an engine. */
  async fingerprint() {
    const hash = createHash('sha256')
    for (const file of await this.#files()) hash.update(file).update(readFileSync(join(this.#folder, file)))
    return hash.digest('hex').slice(0, 8)
  }

  /** An installer writes into the folder that it builds from, so it gets a copy. @param {string} folder */
  async copyTo(folder) {
    for (const file of await this.#files()) {
      await mkdir(dirname(join(folder, file)), { recursive: true })
      await copyFile(join(this.#folder, file), join(folder, file))
    }
    return join(folder, this.#target)
  }
}
