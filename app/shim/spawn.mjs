// Finds the Python engine and starts it.
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import manifest from './manifest.json' with { type: 'json' }

/** @param {AbortSignal} [signal] */
export function spawnEngine(signal) {
  const record = new URL('./engine.json', import.meta.url)
  const child = existsSync(record)
    ? spawn(JSON.parse(readFileSync(record, 'utf8')).python, manifest.engineArguments, { windowsHide: true, signal })
    // Windows looks for a bare name in the working directory first, so that must not be a workspace.
    : spawn('dsh-ebb', ['engine'], { windowsHide: true, signal, cwd: homedir() })
  if (child.stdin) return child
  // Out of file descriptors, Node gives a child without pipes. Its error comes later, and would end DSH if unheard.
  child.on('error', () => {})
  throw new Error('too many files are open')
}

/** The cause that a process gave before it ended. @param {string} stderr */
export const lastWords = stderr => stderr.trim().split('\n').at(-1)
