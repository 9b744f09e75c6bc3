"""Every threshold and budget in the fitting of mixtures, with its reason."""

# The rule. These change which fit is the answer.
APART = 3  # sds from every curve: nearer, a value could well have come from the curve
FEWEST = 1.5  # observations in a curve: two, less what its neighbours take
IDLE = 1e-3  # log-likelihood: a component that adds no more than this is not one
SLIGHT = 0.05  # sds or steps: two curves so near are one, and thirds to two places are on a grid
FLAT = 1e-9  # share of the information given the labels: with less, a ridge and not a peak

# Reading the values.
CLEAR = 1e-3  # noise is this much smaller than any real gap, or it cannot be told from one
COARSE = 2  # steps: rounding adds over 1% to a smaller sd
HEAP = 3  # times its neighbours' counts, which no curve wider than 2/3 of a step can raise
CHANCE = 4  # log-odds against a heap being chance, anywhere in the sample
FEW = 5  # the usual least for a cell of χ². A curve with fewer is named, as are so many heaps

# Bins, which stand in for a large sample.
BINS = 128  # of equal width, and as many of equal count
EXACT = 1200  # values: on so few, a last climb takes less time than binning them would
WIDE = 0.5  # sds: bins that rank the peaks, and let a curve narrow to a quarter of its width
FINE = 0.15  # sds: bins that give the log-likelihood to about 0.001
REACH = 4  # sds from a curve, past which its bins may widen
CROWD = 12  # no wide bin holds over one part in so many, lest it hide a tight cluster

# The climb.
DAMPING, SETTLED = 0.3, 3e-3  # of the first step: from a rough start, and from a good one
SHRINK = 0.1  # the least share of a weight or variance that one step may leave
ROUGH, SHARP = 1e-2, 1e-10  # log-likelihood still to gain when a race ends, and a last climb
ROUNDS = 45  # of a race, by when only ridges are left
TRIES = 3  # a last climb's patience: in races, in laps unwatched, in bins and, if light, in starts
LAP = 3  # rounds between looks at the race, which are dear; a start has as many laps to catch up

# The table of pairs of curves. Anything more extreme is left to the climb, or to an insertion.
ODDS, GAP, RATIO = 30, 12, 5  # the most: between the weights, the means in sds, and the sds
SHAPES = 17  # tabulated values of each of those three
CELL = 0.25  # sds: the width of the table's cells
GRAINY = 0.07  # the share of its gain over one curve that a pair may lose to that grain

# The search. With less of any of these, it misses more maxima in benchmarks/quality.py.
MARGIN = 2.5  # score: a start or a rough peak so near the best may yet prove the better
FINALISTS = 15  # peaks in one last climb: each more makes the bins finer for all
PARENTS = 5  # peaks with one component fewer, from which to grow
INSERTIONS = 15  # places tried for a new curve in each parent, and for a new point mass
SPLIT = 2.2  # the gap in sds, or the ratio of sds, between the halves of a curve that is split
SCATTERED = 80  # random starts, for peaks that no parent leads to
STRETCH = 1.5  # how much longer each run of bins is than the last, in looking for those places
SURPLUS = 3  # components that do not repay their parameters, after which the search is lighter
EXPLAINED = 30  # log-likelihood: a fit that may lack more is never taken as certain
CELLS = 100_000  # samples × curves × nodes in one batch, which then stays in the cache
