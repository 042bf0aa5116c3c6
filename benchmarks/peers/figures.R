# The report's eight figures in base graphics, which is R's quickest way to them.

## ---- helpers
colours <- c("#e69f00", "#2c3e50")
classes <- c("Décès", "Survie")
by_class <- function(values, class, label, main = "") {
  breaks <- pretty(values, 25)
  counts <- sapply(0:1, function(k) hist(values[class == k], breaks, plot = FALSE)$counts)
  matplot(head(breaks, -1), counts, type = "s", lty = 1, col = colours, xlab = label, ylab = "Effectif", main = main)
  legend("topright", classes, col = colours, lty = 1, bty = "n")
}
cloud <- function(x, class, ...) {
  plot(x, col = colours[class + 1], pch = c(16, 3)[class + 1], ...)
  legend("topright", classes, col = colours, pch = c(16, 3), bty = "n")
}
projected <- function(found) {
  layout(rbind(c(1, 2), c(1, 3)))
  par(mar = c(4, 4, 2, 1))
  cloud(found$x, found$class)
  centre <- colMeans(found$x)
  for (i in 1:2) {
    slope <- found$v[2, i] / found$v[1, i]
    abline(centre[2] - slope * centre[1], slope, lty = i, lwd = 2)
  }
  for (i in 2:1) by_class(found$x %*% found$v[, i], found$class, "Coordonnée", colnames(found$v)[i])
}

## ---- plot-data
par(mfrow = c(1, 2))
by_class(titanic$Fare, y, "Tarif")
by_class(titanic$Fam, y, "Famille à bord")

## ---- plot-boundary
par(mfrow = c(1, 2))
beta <- coef(model)
for (cut in c(0.5, 0.3)) {
  cloud(titanic[train, -1], y[train], main = paste("Seuil de", cut))
  abline((qlogis(cut) - beta[1]) / beta[3], -beta[2] / beta[3], lwd = 2)
}

## ---- plot-confusion
image(0:1, 0:1, t(half$table), col = hcl.colors(9, "Blues", rev = TRUE), xlab = "Réelle", ylab = "Prédite")
text(c(0, 0, 1, 1), c(0, 1, 0, 1), half$table)

## ---- plot-roc
plot(curve, col = "#2c3e50", print.auc = TRUE, print.thres = 0.5, legacy.axes = TRUE)

## ---- plot-folds
plot(folds, pch = 16, xlab = "Pli", ylab = "Exactitude")
abline(h = c(mean(folds), mean(y == 0)), lty = 1:2)

## ---- plot-seeds
matplot(t(by_seed), type = "b", pch = 15:16, col = colours, xlab = "Graine", ylab = "Exactitude")

## ---- plot-simulated
projected(simulated)

## ---- plot-axes
projected(observed)
