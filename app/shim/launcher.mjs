// The ways to start the Python engine.
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { text } from 'node:stream/consumers'
import manifest from './manifest.json' with { type: 'json' }

/** @import { Reply, Request } from './types.js' */
/** @typedef {[program: string, ...arguments: string[]]} Launcher */

/** @type {Launcher} */
export const INSTALLED_COMMAND = ['dsh-ebb', 'engine']

/** @param {string} python @returns {Launcher} */
export const onPython = python => [python, ...manifest.engineArguments]

/** The Python that `dsh-ebb install` or `sdk_patch` named. @returns {Launcher | undefined} */
export function recordedLauncher() {
  const record = new URL('./engine.json', import.meta.url)
  return existsSync(record) ? onPython(JSON.parse(readFileSync(record, 'utf8')).python) : undefined
}

/** Options for any program that we start. @param {AbortSignal} [signal] */
export function spawnOptions(signal) {
  // A DSH that was started from the desktop often lacks the folders where uv and Homebrew put their programs.
  const usual = [join(homedir(), '.local', 'bin'), ...(process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : [])]
  const env = { ...process.env, PATH: [process.env.PATH, ...usual].filter(Boolean).join(delimiter) }
  // Windows looks for a bare name in the working directory first, so that must not be a workspace.
  return { env, cwd: existsSync(homedir()) ? homedir() : import.meta.dirname, signal, windowsHide: true }
}

/** @param {Launcher} launcher @param {AbortSignal} [signal] */
export function launch([program, ...args], signal) {
  // A relative DSH_HOME has to mean the same to the engine as it does to DSH.
  const child = spawn(program, args, { ...spawnOptions(signal), ...(isAbsolute(program) && { cwd: undefined }) })
  if (child.stdin) return child
  // Out of file descriptors, Node gives a child without pipes. Its error comes later, and would end DSH if unheard.
  child.on('error', () => {})
  throw new Error('too many files are open')
}

/** Gives a new engine its one request. @param {ReturnType<typeof launch>} child @param {Request} request @returns {Promise<Reply>} */
export function askOnce(child, request) {
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.stdin.on('error', () => {}).end(`${JSON.stringify({ ...request, id: 1 })}\n`)
    Promise.all([text(child.stdout), text(child.stderr)])
      .then(([answer, complaint]) => (answer ? JSON.parse(answer) : Promise.reject(new Error(lastWords(complaint) || 'it exited'))))
      .then(resolve, reject)
  })
}

/** The cause that a process gave before it ended. @param {string} stderr */
export const lastWords = stderr => stderr.trim().split('\n').at(-1)?.trim()
