class Parcel:
    def __init__(self, weight):
        self.weight = weight

    @property
    def heavy(self):
        return self.weight > 20

    @staticmethod
    def empty():
        return Parcel(0)


def by_weight(parcels):
    return sorted(parcels, key=lambda p: p.weight)


def postage(parcel):
    cost = 9
    if not parcel.heavy:
        cost = 4
    return cost


def stub():
    raise NotImplementedError
