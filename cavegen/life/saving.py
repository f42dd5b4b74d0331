from cavegen.formats.patterns import save_pattern


def save(sim, path, format):
    save_pattern(sim.to_pattern(), path, format)
