# Every alert that is not cleared, and those cleared in the last five minutes. So one message tells all.

std_msgs/Header header  # the picture's stamp, and the map's frame
string blind            # why this picture put nothing on the map; unless it is empty, no alert does not mean safe
Alert[] alerts
EarlyWarning[] warnings
string no_forecast      # why there can be no early warning; empty if there can
