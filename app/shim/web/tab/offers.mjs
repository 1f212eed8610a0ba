// Shake, Deep shake and Undo, each with what it would do.
import { Fragment, h, ui, useId } from '../dsh.mjs'
import { useSay, useTab, useTabLook } from './state.mjs'

/** @typedef {{ effect: string, input: string | null }} Offer without `input`, `effect` says why it cannot be done */

/** @param {{ label: string, offer?: Offer }} props */
export function OfferButton({ label, offer }) {
  const { maySchedule, shake } = useTab()
  const id = useId()
  const input = offer?.input ?? null
  return h('div', { className: 'dsh-ebb-offer' },
    h(ui.Button, {
      size: 'sm',
      variant: 'outline',
      disabled: !maySchedule || input === null,
      'aria-describedby': id,
      onClick: () => input !== null && shake(input),
    }, label),
    h('span', { id }, offer?.effect ?? '…'))
}

export function Offers() {
  const say = useSay()
  const { isRunning } = useTab()
  return h(Fragment, null, isRunning ? h(Buttons, null) : h(PricedButtons, null),
    isRunning && h('p', { className: 'dsh-ebb-quiet' }, say('busy')))
}

/** Planning a shake is the costliest look, so it waits until a shake can be scheduled. */
function PricedButtons() {
  return h(Buttons, { offers: useTabLook('offers').view })
}

/** @param {{ offers?: Record<string, Offer> }} props */
function Buttons({ offers }) {
  const say = useSay()
  return h('div', { className: 'dsh-ebb-offers' },
    /** @type {const} */ (['shake', 'deepShake', 'undo']).map(name =>
      h('div', { key: name },
        h(OfferButton, { label: say(name), offer: offers?.[name] }),
        h('p', { className: 'dsh-ebb-quiet' }, say(`${name}Hint`)))))
}
