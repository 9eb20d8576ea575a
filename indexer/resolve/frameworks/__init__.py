def attribute(world, atom, name): return ()
def argument(world, function, name): return ()
def result(world, atom, arguments): return ()
def contents(world, atom): return ()
def sites(world, path, key): return []
def contribute(world, path, facts): return []
