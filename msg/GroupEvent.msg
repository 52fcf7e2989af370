# A change among the groups.

uint8 APPEARED=1
uint8 SPLIT=2   # from the other group
uint8 MERGED=3  # into the other group
uint8 LEFT=4    # the view, or it has scattered

uint8 change  # one of the constants above
uint64 group
uint64 other  # 0 if there is none
