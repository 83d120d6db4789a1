encryptionsalt: v1:t7hYlkcmsRE=:v1:xgsOjySdu2H8PYe/:S59fAch30VfT9ekunMvzgRjOVpzAKw==
