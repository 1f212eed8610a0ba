// Finds an engine that fits this plugin or, if there is none, builds one in the background.
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { askOnce, INSTALLED_COMMAND, launch, onPython, recordedLauncher } from '../launcher.mjs'
import manifest from '../manifest.json' with { type: 'json' }
import { build, BuildError } from './building.mjs'
import { discard, Environments, markReady, pythonIn } from './environments.mjs'
import { carriedSource } from './source.mjs'

/** @import { Launcher } from '../launcher.mjs' */
/** @import { Source } from './source.mjs' */

const PROBE_MS = 10_000

export class PreparingError extends Error {
  /** @param {'looking' | import('./building.mjs').Step} step */
  constructor(step) {
    super(`the engine is being set up (${step})`)
    this.step = step
  }
}

export class Runtime {
  /** Settles once an engine is found, or is known to need building. Nothing waits for a build. */
  located = Promise.resolve()
  /** @type {PreparingError | BuildError | undefined} Why there is no engine to start. */
  obstacle
  /** @type {Launcher | undefined} */
  #launcher
  #source = carriedSource()
  #closer = new AbortController()
  #folder
  #environments
  #onSettled

  /** @param {string} folder ours, in DSH's home @param {() => void} onSettled hears that a search or a build has ended */
  constructor(folder, onSettled) {
    this.#folder = folder
    this.#environments = new Environments(join(folder, 'engines'))
    this.#onSettled = onSettled
    if (!existsSync(recordedLauncher()?.[0] ?? '')) this.#prepare({ isWary: false })
  }

  get closing() {
    return this.#closer.signal
  }

  /** @returns {Launcher} */
  launcher() {
    if (this.obstacle) throw this.obstacle
    return this.#launcher ?? recordedLauncher() ?? INSTALLED_COMMAND
  }

  /** The engine did not start, as when its Python has been removed. */
  doubt() {
    if (!this.obstacle) this.#prepare({ isWary: true })
  }

  retry() {
    if (this.obstacle instanceof BuildError) this.#prepare({ isWary: true })
  }

  close() {
    this.#closer.abort()
  }

  /** A wary search tries each engine out. Otherwise one of our own is taken on trust, which is quicker. @param {{ isWary: boolean }} options */
  #prepare({ isWary }) {
    const source = this.#source
    if (!source || this.closing.aborted) return
    this.obstacle = new PreparingError('looking')
    const name = source.fingerprint().then(fingerprint => `${manifest.version}-${fingerprint}`)
    const found = name.then(name => this.#find(name, isWary))
    this.located = found.then(launcher => launcher && this.#adopt(launcher), () => {})
    found
      .then(async launcher => launcher ?? this.#adopt(await this.#build(await name, source)))
      .catch(error => (this.obstacle = BuildError.from(error)))
      .finally(this.#onSettled)
  }

  /** @param {string} name @param {boolean} isWary */
  async #find(name, isWary) {
    const recorded = recordedLauncher()
    if (recorded && (await this.#fits(recorded))) return recorded
    for (const folder of await this.#environments.ready(name)) {
      const launcher = onPython(pythonIn(folder))
      if (isWary ? await this.#fits(launcher) : existsSync(launcher[0])) return markReady(folder).then(() => launcher, () => launcher)
    }
    return (await this.#fits(INSTALLED_COMMAND)) ? INSTALLED_COMMAND : undefined
  }

  /** @param {string} name @param {Source} source */
  async #build(name, source) {
    const folder = await this.#environments.begin(name)
    try {
      await build(folder, source, step => (this.obstacle = new PreparingError(step)), this.closing)
      await requireFit(onPython(pythonIn(folder)), this.closing)
      await markReady(folder)
      return onPython(pythonIn(folder))
    } catch (error) {
      await discard(folder)
      throw error
    }
  }

  /** @param {Launcher} launcher */
  #fits(launcher) {
    return requireFit(launcher, AbortSignal.any([this.closing, AbortSignal.timeout(PROBE_MS)])).then(() => true, () => false)
  }

  /** @param {Launcher} launcher */
  #adopt(launcher) {
    this.#launcher = launcher
    this.obstacle = undefined
    // For `dsh-ebb doctor`, and to save space. The engine runs without either.
    mkdir(this.#folder, { recursive: true })
      .then(() => writeFile(join(this.#folder, 'last-engine.json'), JSON.stringify({ command: launcher })))
      .then(() => this.#environments.discardUnused())
      .catch(() => {})
  }
}

/** Even a new build may not fit, if a linked clone has been updated since DSH loaded us. @param {Launcher} launcher @param {AbortSignal} signal */
async function requireFit(launcher, signal) {
  const { version, protocol } = await askOnce(launch(launcher, signal), { op: 'identify' })
  if (version !== manifest.version || protocol !== manifest.protocol)
    throw new Error(`the engine is ${version} and the running plugin ${manifest.version}, so DSH needs a restart.`)
}
