"""The types of edge in a file's graph.

They are the four kinds of the HAG-SDP paper (equation 2), with control flow split into five types, NEXT to RAISE.
"""

Edge = tuple[int, int, int]  # source, target, type


class EdgeType:
    NEXT = 0
    BRANCH = 1
    LOOP = 2  # back to a loop's head
    JUMP = 3  # break, goto or return
    RAISE = 4
    DATA = 5  # from a definition to a use that it reaches
    SYNTAX = 6  # from a node to its child
    CALL = 7  # from a statement to the function or class that it calls
    COUNT = 8
