warpcount_add_library(report FOLDERS . COLD USES warpcount_engine)
warpcount_embed(warpcount_report FUNCTION report::pageAssets BASE page GLOB *.html *.css *.js)
