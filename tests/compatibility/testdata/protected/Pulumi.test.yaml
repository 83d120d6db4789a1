encryptionsalt: v1:MU5p8Tgo0G0=:v1:mzvrrE1sZHAcsZeI:HXHPUb2/cAiGE+LiJZ55u6EkblRtKw==
