// DSH's React and controls, and the ways to put something on its page.
import { lent } from './lent.mjs'

export const NAME = 'dsh-ebb'
export const ui = lent.borrow('@deepseek-ai/dsh-client-ui-primitives')

/** @type {typeof React} */
const react = lent.borrow('react')
export const { createContext, createElement: h, Fragment, useContext, useEffect, useId, useMemo, useRef, useState } = react

/** The current value of one of DSH's stores. @param {any} store */
export function useStore(store) {
  const subscribe = react.useCallback((/** @type {() => void} */ changed) => store.subscribe(changed), [store])
  return react.useSyncExternalStore(subscribe, () => store.getSnapshot())
}

/** Puts a component into a slot for as long as the plugin is on. @param {any} ctx @param {string} name @param {object} options @param {unknown} component */
export const fill = (ctx, name, options, component) =>
  ctx.effect(() => ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }, component)))

/** @param {any} ctx @param {string} type @param {(event: Event) => unknown} listener */
export const listen = (ctx, type, listener) =>
  ctx.effect(() => {
    window.addEventListener(type, listener)
    return () => window.removeEventListener(type, listener)
  })

/** @param {any} ctx @param {string} href */
export const addStyles = (ctx, href) =>
  ctx.effect(() => {
    const link = document.head.appendChild(Object.assign(document.createElement('link'), { rel: 'stylesheet', href }))
    return () => link.remove()
  })

/** A store of the kind that `useStore` reads. @template {object} State */
export class Store {
  #state
  /** @type {Set<() => void>} */
  #listeners = new Set()

  /** @param {State} state */
  constructor(state) {
    this.#state = state
  }

  getSnapshot() {
    return this.#state
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** @param {Partial<State>} change */
  update(change) {
    this.#state = { ...this.#state, ...change }
    for (const listener of this.#listeners) listener()
  }
}
