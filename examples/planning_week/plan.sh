#!/bin/sh
# The week of plan.py on the command line. Safety stock is upper_90 less mean.
set -e
trees="lightgbm(pooled=True, objective='poisson', n_estimators=50, learning_rate=0.15)"
chain="region/store * item"

tsplug backtest sales.csv --hierarchy "$chain" --value units --absent zero --future promotions.csv \
    -m "$trees" -m "best(models=['tslm', 'snaive', 'mean'])" -h 14 --folds 2 --step 14 --floor 0

tsplug forecast sales.csv --hierarchy "$chain" --value units --absent zero --future promotions.csv \
    -m "$trees" -h 14 --floor 0 --total --level 90 --save chain.tsplug -o plan.csv --report plan.html

tsplug forecast next-week.csv --load chain.tsplug --future promotions.csv \
    -h 14 --floor 0 --total --level 90 --save next-chain.tsplug -o next-plan.csv
