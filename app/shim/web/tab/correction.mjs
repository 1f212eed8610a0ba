// A summary's text, and the form in which the user corrects it.
import { Fragment, h, ui, useState } from '../dsh.mjs'
import { useSay, useTab } from './state.mjs'

/** @typedef {{ ref: string, title: string, text: string }} Draft */

/** A refusal shows here, beside the text that the user typed, which stays. @param {{ draft: Draft, onClose(): void }} props */
function Correction({ draft, onClose }) {
  const say = useSay()
  const { post, isBusy } = useTab()
  const [refusal, setRefusal] = useState('')

  /** @param {React.FormEvent<HTMLFormElement>} event */
  async function save(event) {
    event.preventDefault()
    const error = await post('correct', { ref: draft.ref, ...Object.fromEntries(new FormData(event.currentTarget)) })
    error ? setRefusal(error) : onClose()
  }

  return h('form', { className: 'dsh-ebb-correction', onSubmit: save },
    h(ui.Input, { name: 'title', 'aria-label': say('title'), placeholder: say('title'), defaultValue: draft.title }),
    h('textarea', { name: 'text', 'aria-label': say('summary'), defaultValue: draft.text, rows: 10, autoFocus: true }),
    refusal && h('p', { className: 'dsh-ebb-error', role: 'alert' }, refusal),
    h('div', { className: 'dsh-ebb-offer' },
      h(ui.Button, { size: 'sm', variant: 'primary', type: 'submit', disabled: isBusy }, say('save')),
      h(ui.Button, { size: 'sm', onClick: onClose }, say('cancel')),
      h('span', null, say('correctHint'))))
}

/** @param {{ draft: Draft }} props */
export function Summary({ draft }) {
  const say = useSay()
  const { isBusy } = useTab()
  const [isEditing, setEditing] = useState(false)
  if (isEditing) return h(Correction, { draft, onClose: () => setEditing(false) })
  return h(Fragment, null,
    h('pre', { className: 'dsh-ebb-text dsh-ebb-prose', tabIndex: 0 }, draft.text),
    h('div', { className: 'dsh-ebb-offer' },
      h(ui.Button, { size: 'sm', variant: 'outline', disabled: isBusy, onClick: () => setEditing(true) }, say('correct'))))
}
