"""From an archive to its detections, by site and by hour."""
