---
title: "Métriques d’évaluation et validation croisée"
lang: fr
output:
  html_document:
    toc: true
    number_sections: true
---
