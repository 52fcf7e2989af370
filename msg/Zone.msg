# How full a zone is.

string name
float32 count          # people in the part in view; NaN if none of it is, or if the picture is doubtful
float32 density        # persons/m2 over that part; NaN also without a ground position
float32 share_in_view  # 0 to 1
