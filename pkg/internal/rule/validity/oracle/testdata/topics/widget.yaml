- kinds: [Widget]
  Object:
    - 'spec: {«size: «1|5|10|!0|!11»|ratio: «0.5|1|!1.5»|step: «5|10|!7»|share: «1|"25%"|!half»»}'
    - 'spec: {«color: «red|green|!blue»|code: «ab|abc|!a|!AB|!abcdefg»|address: «192.0.2.1|!a»»}'
    - 'spec: {range: {«min: «1|5|9»», «max: «1|5|9»»}}'
    - 'spec: {«generation: «1|2|3»|zone: «a|b»|mode: «Fast|Safe|!fast»»}'

- kinds: [Widget]
  Object:
    - 'spec: {tags: [«a|b|c|a, d|!toolong»]}'
    - 'spec: {steps: [«a|a, a|a, b, c|!»]}'
    - 'spec: {parts: [{name: «a|b|c», «weight: «1|60|!-1»», «unit: «g|kg|!t»»}]}'
    - 'spec: {settings: {«a|b|c»: «one|two|!""»}}'
    - 'spec: {backup: {«schedule: daily», «keep: «1|9»», «bucket: a|disk: a|»}}'
    - 'spec: {extra: {«a: 1|b: {c: d}»}}'
