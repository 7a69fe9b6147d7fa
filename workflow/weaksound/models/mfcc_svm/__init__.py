"""Support vector machines on MFCC statistics."""
