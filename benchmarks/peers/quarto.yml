---
title: "Métriques d’évaluation et validation croisée"
lang: fr
toc: true
number-sections: true
format:
  html:
    embed-resources: true
    html-math-method: mathml
  typst:
    papersize: a4
---
