// The card's rows: one for each setting, and one for each key that is none.
import { h, NAME, ui } from '../dsh.mjs'
import { manifest } from '../server.mjs'
import { useLanguage, useWords } from '../words.mjs'

/**
 * @typedef {typeof import('../../manifest.json')} Manifest
 * @typedef {Manifest['settings'][number]} Setting
 * @typedef {{ values: Record<string, unknown>, verdict: import('./saving.mjs').Verdict, edit(edits: object): void }} Card
 * @typedef {{ id: string, label: string, setting: Setting, value: unknown, onChange(value: unknown): void }} ControlProps
 */

/** @param {unknown} value */
const asText = value =>
  Array.isArray(value) ? value.join(', ') : typeof value === 'string' ? value : (JSON.stringify(value) ?? '')

/** @param {ControlProps} props */
function Control({ id, label, setting, value, onChange }) {
  if (setting.type === 'boolean') return h(ui.Switch, { label, checked: value === true, onChange })
  if (setting.enum) {
    const options = setting.enum.map(option => ({ value: `${option}`, label: `${option}` }))
    return h(ui.SegmentedControl, { id, label, value: `${value}`, options, onChange })
  }
  return h(ui.Input, {
    id,
    className: 'dsh-ebb-input',
    'aria-describedby': `${id}-note`,
    value: asText(value),
    placeholder: setting.type === 'array' ? '' : asText(setting.default),
    onChange: (/** @type {{ target: HTMLInputElement }} */ { target }) => onChange(target.value),
  })
}

/** @param {ControlProps & { choices: any[] }} props */
function Choices({ id, label, value, choices, onChange }) {
  const language = useLanguage()
  return h('div', { className: 'dsh-ebb-choices', role: 'radiogroup', 'aria-label': label },
    choices.map(choice =>
      h('label', { key: `${choice.value}` },
        h('input', { type: 'radio', name: id, checked: choice.value === value, onChange: () => onChange(choice.value) }),
        h('span', null, choice.name[language], h('p', { className: 'dsh-ebb-hint' }, choice.effect[language])))))
}

/** @param {{ name: string, label: string, hint?: string, fault?: string, children?: React.ReactNode }} props */
function Row({ name, label, hint, fault, children }) {
  const id = `${NAME}-${name}`
  const note = { id: `${id}-note`, className: fault ? 'dsh-ebb-fault' : 'dsh-ebb-hint' }
  return h('div', { className: 'dsh-ebb-row', 'data-setting': name },
    h('div', null, h('label', { htmlFor: id }, label), h('p', note, fault ?? hint)),
    children)
}

/** `plain` has the words for one of the few settings that the card opens with. @param {{ card: Card, name: string, plain?: any }} props */
export function SettingRow({ card: { values, verdict, edit }, name, plain }) {
  const language = useLanguage()
  const say = useWords(manifest.card.words)
  const setting = /** @type {Setting} */ (manifest.settings.find(other => other.name === name))
  const value = values[name] ?? null
  const label = plain?.label[language] ?? setting.description[language].replaceAll('`', '')
  const isTyped = setting.type !== 'boolean' && !setting.enum
  const hint = plain?.hint[language] ?? (isTyped ? `${name} · ${setting.allowed[language]}` : name)
  /** @type {ControlProps} */
  const control = { id: `${NAME}-${name}`, label, setting, value: value ?? setting.default, onChange: next => edit({ [name]: next }) }
  const row = { name, label, hint: verdict.notes[name] ?? hint, fault: verdict.faults[name] }
  if (plain?.choices.length) return h(Row, row, h(Choices, { ...control, choices: plain.choices }))
  return h(Row, row,
    h('span', { className: 'dsh-ebb-controls' },
      value !== null && h(ui.Button, { size: 'sm', onClick: () => edit({ [name]: null }) }, say('reset')),
      h(Control, control),
      plain?.unit && h('span', { className: 'dsh-ebb-hint' }, plain.unit[language])))
}

/** A key that was mistyped by hand has no control, yet would block every save. @param {{ card: Card, name: string }} props */
export function StrayRow({ card: { values, verdict, edit }, name }) {
  const say = useWords(manifest.card.words)
  const meant = verdict.renames[name]
  return h(Row, { name, label: `${name}: ${asText(values[name])}`, fault: verdict.faults[name] },
    h('span', { className: 'dsh-ebb-controls' },
      meant && h(ui.Button, { size: 'sm', variant: 'outline', onClick: () => edit({ [name]: null, [meant]: values[name] }) },
        say('rename', { name: meant })),
      h(ui.Button, { size: 'sm', onClick: () => edit({ [name]: null }) }, say('remove'))))
}
