project:
  type: default
execute:
  daemon: false
fig-width: 6.5
fig-height: 4.2
format:
  html:
    embed-resources: true
    html-math-method: mathml
    toc: true
    code-overflow: wrap
    css: style.css
    format-links: false
    grid: {body-width: 950px}
  typst:
    papersize: a4
    fontsize: 10pt
    margin: {x: 2cm, y: 2cm}
    include-before-body: {text: "#set par(justify: false)"}
