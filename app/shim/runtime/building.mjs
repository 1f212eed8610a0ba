// Installs the engine into a new environment, with uv or else with a Python's own pip.
import { execFile } from 'node:child_process'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { lastWords, spawnOptions } from '../launcher.mjs'
import manifest from '../manifest.json' with { type: 'json' }
import { environmentIn, pythonIn } from './environments.mjs'

/**
 * @typedef {'noPython' | 'noVenv' | 'noNetwork' | 'noSpace' | 'buildFailed'} Fault each has its phrase in the manifest
 * @typedef {'creating' | 'downloading'} Step
 * @typedef {(...command: string[]) => Promise<unknown>} Run
 * @typedef {{ create(folder: string): Promise<unknown>, install(python: string, source: string): Promise<unknown> }} Installer
 */

const TIMEOUT_MS = 30 * 60_000
const [MAJOR, MINOR] = manifest.python.split('.').map(Number)
const PYTHONS = [['python3'], ['python'], ['py', '-3'], ...[0, 1, 2, 3].map(later => [`python${MAJOR}.${MINOR + later}`])]
/** @type {[Fault, RegExp][]} By what the installers and Node say. The first that matches holds. */
const FAULTS = [
  ['noSpace', /no space left|not enough space|quota exceeded/i],
  ['noPython', /no interpreter found/i],
  ['noVenv', /ensurepip is not|no module named '?(venv|ensurepip)/i],
  ['noNetwork', /failed to fetch|connection|dns error|name resolution|timed out|proxy|certificate|network/i],
]
/** @type {Fault[]} When two installers fail, the fault that comes later here says more about what to do. */
const LEAST_TELLING_FIRST = ['noPython', 'noVenv', 'buildFailed', 'noNetwork', 'noSpace']

export class BuildError extends Error {
  /** @param {Fault} fault @param {string} [cause] */
  constructor(fault, cause = '') {
    super(cause)
    this.fault = fault
  }

  /** @param {any} error */
  static from(error) {
    if (error instanceof BuildError) return error
    const said = `${error.stdout ?? ''}\n${error.stderr || error.message}`
    return new BuildError(FAULTS.find(([, sign]) => sign.test(said))?.[0] ?? 'buildFailed', lastWords(said))
  }
}

/**
 * @param {string} folder @param {import('./source.mjs').Source} source
 * @param {(step: Step) => void} onStep @param {AbortSignal} signal
 */
export async function build(folder, source, onStep, signal) {
  /** @type {Run} */
  const run = (program, ...args) => promisify(execFile)(program, args, { ...spawnOptions(signal), timeout: TIMEOUT_MS })
  const copy = join(folder, 'source')
  let failure = new BuildError('noPython')
  // The two read different settings, so a mirror that pip has been told of may work where uv fails.
  for await (const installer of installers(run))
    try {
      onStep('creating')
      await rm(environmentIn(folder), { recursive: true, force: true })
      await installer.create(folder)
      onStep('downloading')
      await installer.install(pythonIn(folder), await source.copyTo(copy))
      return await rm(copy, { recursive: true })
    } catch (error) {
      const next = BuildError.from(error)
      if (LEAST_TELLING_FIRST.indexOf(next.fault) >= LEAST_TELLING_FIRST.indexOf(failure.fault)) failure = next
    }
  throw failure
}

/** @param {Run} run @returns {AsyncGenerator<Installer>} */
async function* installers(run) {
  /** @param {string[]} command */
  const works = (...command) => run(...command).then(() => true, () => false)
  if (await works('uv', '--version'))
    yield {
      // uv may not fetch a Python, as the packages are to be our only download.
      create: folder => run('uv', 'venv', '--no-project', '--no-python-downloads', '--python', `>=${manifest.python}`, environmentIn(folder)),
      install: (python, source) => run('uv', 'pip', 'install', '--compile-bytecode', '--python', python, source),
    }
  for (const command of PYTHONS)
    if (await works(...command, '-I', '-c', `import sys; sys.exit(sys.version_info < (${MAJOR}, ${MINOR}))`))
      return yield {
        // Left to add pip itself, `venv` hides why that failed.
        create: folder =>
          run(...command, '-I', '-m', 'venv', '--without-pip', environmentIn(folder)).then(() => run(pythonIn(folder), '-I', '-m', 'ensurepip')),
        install: (python, source) =>
          run(python, '-I', '-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', '--prefer-binary', '--retries', '2', source),
      }
}
